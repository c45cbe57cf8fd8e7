import './no-eval.ts';
import { render } from 'preact';
import { SITE_CSS } from '../audit/drawing/paints.ts';
import { App } from './app.tsx';
import { listenForKeys } from './keys.ts';
import { stayConnected } from './link/connection.ts';

// The CSP forbids the drawing's own <style> element, but not a sheet that is made in code.
const siteSheet = new CSSStyleSheet();
siteSheet.replaceSync(SITE_CSS);
document.adoptedStyleSheets = [siteSheet];

listenForKeys();
render(<App />, document.body);
void stayConnected();
