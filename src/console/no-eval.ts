import { z } from 'zod';

// zod tries `new Function` when a schema is built, and a strict CSP reports that. So this is imported first.
z.config({ jitless: true });
