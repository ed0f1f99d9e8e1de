/** What a reconcile does only when it is told to. */
export const consentLabels = {
  writePredictedValues: 'Write predicted values to columns the pipeline transforms',
  deleteFilteredRows: 'Delete target rows the entity filter excludes',
  allowCascade: 'Allow deletes that cascade',
  allowMassDelete: 'Allow deleting over half of the target',
  allowReplicaTarget: 'Allow writing to a replica',
  withoutTriggers: 'Write without firing triggers',
};
