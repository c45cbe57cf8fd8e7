// The control thread of a ROS robot. src/control/thread/control-thread.ts starts it and calls it.
import { connectRos, type RosLink } from '../../adapters/ros/connect.ts';
import { answerCalls } from '../../adapters/threads/thread.ts';
import { Controller } from '../control/thread/controller.ts';
import type { ControlApi, Notice } from '../control/thread/protocol.ts';

let link: RosLink;
let controller: Controller;

answerCalls<ControlApi, Notice>((emit) => ({
  async connect(address, resumed) {
    link = await connectRos(address);
    if (resumed) link.resume(resumed);
    const { abilities, description, warnings } = link;
    return { abilities, description, warnings };
  },
  assign(assignment) {
    controller = new Controller(link, assignment, link.freshSeconds);
  },
  watch: (haltsStrays) => controller.watch(haltsStrays, emit),
  observe: (seconds) => controller.observe(seconds),
  execute: (dispatch) => controller.execute(dispatch),
  grant: (issuedAt, space) => controller.executor.grant(issuedAt, space),
  steer: (twist) => controller.executor.steer(twist),
  meet: (neighbours) => controller.executor.meet(neighbours),
  stop: (reason) => controller.stop(reason),
  camera: () => controller.executor.camera(),
  close: () => (controller?.executor ?? link).close(),
}));
