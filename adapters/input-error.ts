/** Input or usage that cannot be used. The message names the place and the cause; the CLI prints it and exits 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
