import { randomBytes } from 'node:crypto';
import { BSON, MongoClient } from 'mongodb';

const created = [];

/** A MongoDB database of its own, with an administrator's handle that does not go through Rowproof. */
export async function createCollections(collections = {}, server = process.env.ROWPROOF_TEST_MONGODB_URL) {
  if (!server) throw new Error('No MongoDB server was started for this test');
  const db = new MongoClient(server).db(`t_${randomBytes(6).toString('hex')}`);
  created.push(db);
  const database = {
    engine: 'mongodb',
    url: `${server}/${db.databaseName}?authSource=admin`,
    db,
    /** `indexes` are the arguments of `createIndex`; the other options go to `createCollection`. */
    async add(name: string, documents = [], { indexes = [], ...options } = {}) {
      const collection = await db.createCollection(name, options);
      for (const [keys, settings] of indexes) await collection.createIndex(keys, settings);
      if (documents.length > 0) await db.command({ insert: name, documents, bypassDocumentValidation: true });
      return collection;
    },
    /** Each document as it is stored, in the order of `_id`. */
    bytes: async (name: string) =>
      (
        await db
          .collection(name)
          .find({}, { raw: true, sort: { _id: 1 } })
          .toArray()
      ).map((bytes) => bytes.toString('hex')),
    /** Likewise, but in Extended JSON that names every type. */
    typed: async (name: string, filter = {}) =>
      BSON.EJSON.serialize(
        await db
          .collection(name)
          .find(filter, { promoteValues: false, sort: { _id: 1 } })
          .toArray(),
        { relaxed: false },
      ),
  };
  for (const [name, documents] of Object.entries(collections)) await database.add(name, documents);
  return database;
}

export async function dropCollections() {
  for (const db of created.splice(0)) await db.dropDatabase().finally(() => db.client.close());
}
