import { parseUrl } from '@/lib/connectors/url';
import { scopeSchema } from '@/lib/core/structure/scope';
import { SessionPool } from '@/lib/engine/session-pool';
import { surveyMigration } from '@/lib/engine/signoff/survey';
import type { Engine } from './databases';

/** `brief` has a line for each finding. */
export async function survey(source, target, { scope = {}, hints = [], restrictions = undefined } = {}) {
  const endOf = ({ url }) => ({ endpoint: parseUrl(url), timeZone: 'UTC' });
  const pool = new SessionPool({ ends: { source: endOf(source), target: endOf(target) }, restrictions });
  const found = await pool
    .use(new AbortController().signal, (access) => surveyMigration(access, scopeSchema.parse(scope), hints))
    .finally(() => pool.close());
  const brief = found.findings.map(
    ({ severity, kind, table, object }) => `${severity} ${kind} ${table ?? '-'} ${object}`,
  );
  return { ...found, brief: brief.sort(), tables: found.pairs.map(({ tables }) => tables) };
}

/** Runs the findings' statements in their order. */
export async function mend(target, findings) {
  for (const { fixSql } of findings)
    if (fixSql)
      await target.run(
        ...(target.engine === 'postgresql' ? [fixSql] : fixSql.split(/;\n(?=CREATE|ALTER|SET foreign)/)),
      );
}

const mysqlShop = [
  `CREATE TABLE Customer (CustomerId int AUTO_INCREMENT PRIMARY KEY, Email varchar(80) NOT NULL, Name varchar(40) DEFAULT 'O''Née \\\\ x',
     Active tinyint(1) NOT NULL DEFAULT 1, Credit decimal(8,2) DEFAULT -0.50, Joined datetime DEFAULT CURRENT_TIMESTAMP,
     Since date DEFAULT '2020-01-01', Tier enum('low','high') DEFAULT 'low', Extra json,
     CONSTRAINT one_email UNIQUE (Email), KEY by_name (Name, Joined), CONSTRAINT named CHECK (CHAR_LENGTH(Name) > 1 AND Name <> 'né''e'))`,
  `CREATE TABLE OrderLine (OrderId int, Place int, CustomerId int, UnitPrice decimal(8,2) NOT NULL DEFAULT 0, Amount int, State varchar(8),
     Total decimal(12,2) AS (UnitPrice * Amount) STORED, PRIMARY KEY (OrderId, Place), KEY by_customer (CustomerId),
     CONSTRAINT buyer FOREIGN KEY (CustomerId) REFERENCES Customer (CustomerId) ON DELETE CASCADE ON UPDATE RESTRICT,
     CONSTRAINT sane CHECK (Amount BETWEEN 1 AND 99), CONSTRAINT states CHECK (State IN ('new', 'paid')))`,
  'CREATE VIEW BigLines AS SELECT OrderId FROM OrderLine WHERE Amount > 9',
  "CREATE TRIGGER tidy BEFORE INSERT ON Customer FOR EACH ROW SET NEW.Email = REPLACE(NEW.Email, '''', '')",
];

/** One schema, as a user of each engine would write it. */
export const SHOPS: Record<Engine, string[]> = {
  mysql: mysqlShop,
  mariadb: mysqlShop,
  postgresql: [
    "CREATE TYPE tier AS ENUM ('low', 'high')",
    `CREATE TABLE customer (customer_id serial PRIMARY KEY, email varchar(80) NOT NULL, name varchar(40) DEFAULT 'O''Née \\ x',
       active boolean NOT NULL DEFAULT true, credit numeric(8,2) DEFAULT -0.5, joined timestamp DEFAULT now(),
       since date DEFAULT '2020-01-01', tier tier DEFAULT 'low', extra jsonb, CONSTRAINT named CHECK (length(name) > 1 AND name != 'né''e'))`,
    'CREATE UNIQUE INDEX one_email ON customer (email)',
    'CREATE INDEX by_name ON customer (name, joined)',
    `CREATE TABLE order_line (order_id int, place int, customer_id int CONSTRAINT buyer REFERENCES customer ON DELETE CASCADE,
       unit_price numeric(8,2) NOT NULL DEFAULT 0.00, amount int CONSTRAINT sane CHECK (amount > 0 AND amount <= 99), state varchar(8),
       total numeric(12,2) GENERATED ALWAYS AS (unit_price * amount) STORED, PRIMARY KEY (order_id, place), CONSTRAINT states CHECK (state IN ('paid', 'new')))`,
    'CREATE INDEX by_customer ON order_line (customer_id DESC)',
    'CREATE VIEW big_lines AS SELECT order_id FROM order_line WHERE amount > 9',
    "CREATE FUNCTION tidy_email() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.email := replace(NEW.email, '''', ''); RETURN NEW; END $$",
    'CREATE TRIGGER tidy BEFORE INSERT ON customer FOR EACH ROW EXECUTE FUNCTION tidy_email()',
  ],
  sqlite: [
    `CREATE TABLE customer (customer_id INTEGER PRIMARY KEY AUTOINCREMENT, email varchar(80) NOT NULL UNIQUE, name varchar(40) DEFAULT 'O''Née \\ x',
       active boolean NOT NULL DEFAULT TRUE, credit decimal(8,2) DEFAULT -0.5, joined datetime DEFAULT (datetime('now')), -- not a CHECK (here)
       since date DEFAULT '2020-01-01', tier varchar(4) DEFAULT low CHECK (tier IN ('low', 'high')), extra json,
       CONSTRAINT named CHECK (LENGTH([name]) > 1 AND NOT name = 'né''e'))`,
    'CREATE INDEX by_name ON customer (name, joined)',
    `CREATE TABLE order_line (order_id int, place int, customer_id int REFERENCES CUSTOMER ON DELETE CASCADE,
       unit_price decimal(8,2) NOT NULL DEFAULT '0', amount int, state varchar(8), total decimal(12,2) AS (amount * unit_price),
       PRIMARY KEY (order_id, place), CONSTRAINT sane CHECK (1 <= amount AND amount < 100), CONSTRAINT states CHECK (state IS NULL OR state = 'new' OR state = 'paid'))`,
    'CREATE INDEX by_customer ON order_line (customer_id)',
    'CREATE VIEW big_lines AS SELECT order_id FROM order_line WHERE amount > 9',
    "CREATE TRIGGER tidy AFTER INSERT ON customer BEGIN UPDATE customer SET email = replace(email, '''', '') WHERE customer_id = NEW.customer_id; END",
  ],
};
