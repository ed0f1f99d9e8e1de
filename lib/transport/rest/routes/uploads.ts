import { addUploadRow, deleteUploadRow, updateUploadRow } from '../../../operations/uploads/edit';
import { discardUploadFile, sendUploadFile } from '../../../operations/uploads/files';
import { createUpload, previewUploadFile, replaceUpload } from '../../../operations/uploads/import';
import { deleteUpload, renameUpload } from '../../../operations/uploads/manage';
import { getUpload, listUploads } from '../../../operations/uploads/read';
import { collection, route, type Route } from './route';

export const uploadRoutes: Route[] = [
  route('POST', '/api/upload-files', sendUploadFile, 201),
  route('POST', '/api/upload-files/{id}/preview', previewUploadFile),
  route('DELETE', '/api/upload-files/{id}', discardUploadFile),
  ...collection('/api/uploads', {
    list: listUploads,
    create: createUpload,
    get: getUpload,
    update: renameUpload,
    remove: deleteUpload,
  }),
  route('POST', '/api/uploads/{id}/import', replaceUpload),
  route('POST', '/api/uploads/{uploadId}/rows', addUploadRow, 201),
  route('PATCH', '/api/uploads/{uploadId}/rows/{rowId}', updateUploadRow),
  route('DELETE', '/api/uploads/{uploadId}/rows/{rowId}', deleteUploadRow),
];
