// The thread that runs a log again. resimulate.ts starts it, and ends it if it hangs.
import { answerCalls } from '../../adapters/threads/thread.ts';
import { type ResimulatorApi, resimulateHere } from './resimulator.ts';

answerCalls<ResimulatorApi>(() => ({ run: resimulateHere }));
