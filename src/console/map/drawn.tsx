import type { JSX } from 'preact';
import { type Content, markup } from '../../audit/drawing/markup.ts';

/** Shapes that the report draws too. Their text is escaped already. */
export function Drawn({ content }: { content: Content }): JSX.Element {
  return <g dangerouslySetInnerHTML={{ __html: markup`${content}`.text }} />;
}
