const line = (cells) => `| ${cells.join(' | ')} |`.replaceAll('  ', ' ');

export function markdownTable(results) {
  const rows = results.map(({ work, measured = '', peer = '', target = '', result, why }) => [
    work,
    measured,
    peer,
    target,
    why ? `${result}: ${why}` : result,
  ]);
  return [['Work', 'Measured', 'Peer', 'Target', 'Result'], Array(5).fill('---'), ...rows].map(line).join('\n');
}
