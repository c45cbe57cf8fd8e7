import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { History } from '../history/history.tsx';
import { Learned } from '../learned/learned.tsx';
import { Shift } from '../shift/shift.tsx';
import { type Sheet as Opened, sheet } from '../store.ts';
import { Audit } from './audit.tsx';
import { Help } from './help.tsx';
import { CloseButton } from './parts.tsx';
import { Receipt } from './receipt.tsx';

function contentOf(opened: Opened): [string, JSX.Element] {
  switch (opened.kind) {
    case 'help':
      return ['Keys and settings', <Help />];
    case 'learned':
      return ['Beliefs', <Learned />];
    case 'shift':
      return ['Pick list', <Shift />];
    case 'history':
      return ['History', <History />];
    case 'audit':
      return ['Audit', <Audit key={opened.run} />];
    case 'receipt':
      return [`Receipt #${opened.seq}`, <Receipt key={opened.seq} seq={opened.seq} />];
  }
}

function close(): void {
  sheet.value = undefined;
}

function Open({ opened }: { opened: Opened }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  const opener = useRef(document.activeElement);
  useLayoutEffect(() => {
    heading.current?.focus({ preventScroll: true });
    // On a phone it stands far below the button that opened it.
    heading.current?.closest('section')?.scrollIntoView({ block: 'nearest' });
  }, [opened]);
  useLayoutEffect(
    () => () => {
      // Once the timeline is no longer inert, and unless the focus has found another home.
      setTimeout(() => {
        if (document.activeElement === document.body && opener.current instanceof HTMLElement) opener.current.focus();
      });
    },
    [],
  );
  const [title, content] = contentOf(opened);
  return (
    <section class="sheet card" aria-label={title}>
      <header>
        <h2 ref={heading} tabIndex={-1}>
          {title}
        </h2>
        <kbd>X</kbd>
        <CloseButton label="Back to the timeline" onClick={close} />
      </header>
      <div class="scroll">{content}</div>
    </section>
  );
}

/** Covers the timeline. It is no modal dialog, as that would put the stop button out of reach. */
export function Sheet(): JSX.Element | null {
  return sheet.value ? <Open opened={sheet.value} /> : null;
}
