ALTER TABLE "Connection" ADD COLUMN "knownTls" TEXT;
