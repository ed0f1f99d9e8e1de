CREATE TABLE "Sighting" (
  "location" TEXT NOT NULL,
  "identity" TEXT NOT NULL,
  "home" TEXT NOT NULL,
  PRIMARY KEY ("location", "identity", "home")
);

CREATE TABLE "KeptMask" (
  "id" TEXT PRIMARY KEY,
  "connectionId" TEXT NOT NULL,
  "rule" TEXT NOT NULL,
  "guarded" TEXT NOT NULL
);

CREATE TABLE "Lineage" (
  "id" TEXT PRIMARY KEY,
  "location" TEXT NOT NULL,
  "guessOf" TEXT,
  "lineage" TEXT NOT NULL
);
