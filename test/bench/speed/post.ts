import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

/** A function that posts JSON to a server, and gives its answer. */
export function poster(url, token) {
  const headers = { authorization: `Bearer ${token}` };
  return async (path, body, method = 'POST') => {
    const sent = request(url + path, { method, headers }).end(body && JSON.stringify(body));
    const [response] = await once(sent, 'response');
    const answer = await json(response);
    if (response.statusCode >= 300) throw new Error(`${path}: ${response.statusCode} ${JSON.stringify(answer)}`);
    return answer;
  };
}
