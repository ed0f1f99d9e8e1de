import { z } from 'zod';
import { isDenied } from '../../core/access/policy';
import { uploadSchema } from '../../core/uploads/views';
import { store } from '../../store/client';
import { byId, pageOf, paging } from '../inputs';
import { pageFrom } from '../listing';
import { defineOperation } from '../operation';
import { findUpload, restrictionsOnUploads, tableNamed, toUploadView } from './upload';

export const listUploads = defineOperation({
  name: 'listUploads',
  summary: 'List the tables of the Uploads connection',
  permission: 'view',
  input: z.strictObject(paging),
  output: pageOf(uploadSchema),
  async run(page, { caller }) {
    const restrictions = await restrictionsOnUploads(caller.role);
    const uploads = await store().upload.findMany({ orderBy: { name: 'asc' } });
    return pageFrom(
      uploads.filter(({ name }) => !isDenied(restrictions, tableNamed(name))).map(toUploadView),
      page,
    );
  },
});

export const getUpload = defineOperation({
  name: 'getUpload',
  summary: "Read an upload's columns and revision. Its rows are read as a dataset, or with SQL",
  permission: 'view',
  input: byId,
  output: uploadSchema,
  run: async ({ id }, { caller }) => toUploadView(await findUpload(id, caller.role)),
});
