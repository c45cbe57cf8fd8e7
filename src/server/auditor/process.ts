// The process that audits a server's running log. auditor.ts starts it and asks it.
import { auditLog } from '../../audit/audit.ts';
import { messageOf } from '../../log/errors.ts';
import type { Answer, Question } from './auditor.ts';

process.on('disconnect', () => process.exit());
process.on('message', async ({ dir, key, checkpoint }: Question) => {
  const answer: Answer = await auditLog(dir, { keys: [key], checkpoint: Buffer.from(checkpoint) }).then(
    (result) => ({ result }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  process.send?.(answer);
});
