'use client';

import { BadgeCheck, Download, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { signOffSuite } from '@/app/actions/evidence';
import type { PublicKey } from '@/lib/core/evidence/public-key';
import type { SuiteVerdict } from '@/lib/core/run/suite';
import { DownloadButton } from '../evidence/export-menu';
import { Button, buttonClass } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { DialogButton } from '../ui/dialog-button';
import { Time } from '../ui/time';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';

interface Props {
  suiteId: string;
  verdict: SuiteVerdict | null;
  signedBy: string | null;
  signedAt: string | null;
  canSign: boolean;
}

const CODE = 'rounded-md bg-sunken px-3 py-2 font-mono text-xs whitespace-pre-wrap wrap-anywhere';

function PublicKeyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { data, error } = useRead<PublicKey>('/api/evidence/public-key');
  return (
    <Dialog
      title="Public key"
      description="This site signs all its evidence with one key. Whoever has the public half can check that no byte of a file has changed."
      error={error?.message}
      onClose={onClose}
      footer={
        <>
          {data && (
            <a
              className={buttonClass()}
              download="public.pem"
              href={`data:application/x-pem-file,${encodeURIComponent(data.publicKey)}`}
            >
              <Download aria-hidden className="size-4" />
              Download key
            </a>
          )}
          <Button onClick={onClose}>Done</Button>
        </>
      }
    >
      <pre className={CODE}>{data?.publicKey ?? 'Loading…'}</pre>
      <p>To check a file, with no site and no database:</p>
      <pre data-for-programs className={CODE}>
        rowproof evidence verify evidence.zip --public-key public.pem
      </pre>
      {data && data.earlierPublicKeys.length > 0 && (
        <>
          <p>While the site had another secret, it signed with:</p>
          <pre className={CODE}>{data.earlierPublicKeys.join('\n')}</pre>
        </>
      )}
    </Dialog>
  );
}

function SignOffDialog({ suiteId, onClose }: Props & { onClose: () => void }): ReactNode {
  const { submit, busy, message } = useAction(signOffSuite, onClose);
  return (
    <Dialog
      size="small"
      title="Sign off this migration?"
      description="Your name and the time go into the evidence and the audit log, along with all that was accepted. This cannot be taken back."
      onClose={onClose}
      onSubmit={() => submit({ id: suiteId })}
      action={{ busy, message }}
      label="Sign off"
    />
  );
}

/** For a sign-off that has ended. */
export function SignOffActions(props: Props): ReactNode {
  const { suiteId, verdict, signedBy, signedAt, canSign } = props;
  return (
    <>
      <DialogButton look="quiet" icon={KeyRound} dialog={(close) => <PublicKeyDialog onClose={close} />}>
        Public key
      </DialogButton>
      <DownloadButton icon={Download} path={`/api/suites/${suiteId}/evidence`}>
        Download evidence
      </DownloadButton>
      {signedAt ? (
        <p role="status" className="flex items-center gap-1.5 font-medium text-good">
          <BadgeCheck aria-hidden className="size-4 shrink-0" />
          <span>
            Signed off by {signedBy} at <Time value={signedAt} />
          </span>
        </p>
      ) : (
        canSign && (
          <DialogButton
            look={verdict === 'PASS' ? 'primary' : 'plain'}
            icon={BadgeCheck}
            disabled={verdict !== 'PASS'}
            title={verdict === 'PASS' ? undefined : 'Only a sign-off that passed can be signed'}
            dialog={(close) => <SignOffDialog {...props} onClose={close} />}
          >
            Sign off
          </DialogButton>
        )
      )}
    </>
  );
}
