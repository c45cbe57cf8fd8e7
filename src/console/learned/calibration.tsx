import type { JSX } from 'preact';
import type { CalibrationView } from '../../../adapters/ports/experience.ts';
import { wholePercent } from '../../../adapters/text.ts';
import { calibrationPlot } from '../../audit/drawing/calibration.ts';
import { describeCalibration, describeSituation } from '../../audit/report/learning.ts';
import { plain } from '../panels/parts.tsx';

export function Calibration({ calibration }: { calibration: CalibrationView }): JSX.Element {
  const { predictions, stated, corrected, worst } = calibration;
  if (predictions === 0) return <p class="empty">Each action carries a prediction. None has been tested yet.</p>;
  return (
    <>
      <p>{describeCalibration(predictions, stated.error, corrected.error)}</p>
      <div dangerouslySetInnerHTML={{ __html: calibrationPlot(calibration).text }} />
      <p class="hint">On the dashed line, the picker is as sure as it is right. A larger dot holds more predictions.</p>
      <h3>Predicted worst</h3>
      {worst.length === 0 ? (
        <p class="note">No prediction has missed.</p>
      ) : (
        <table>
          <thead>
            <tr>
              <th>Situation</th>
              <th>Times</th>
              <th>Confidence</th>
              <th>Came true</th>
            </tr>
          </thead>
          <tbody>
            {worst.map((situation, index) => (
              <tr key={index}>
                <td>{plain(describeSituation(situation))}</td>
                <td>{situation.count}</td>
                <td>{wholePercent(situation.confidence)}</td>
                <td>{wholePercent(situation.hitRate)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}
