"""roslibpy through the gate. Start `pickbridge serve --gate 9090`, then run: python gate_roslibpy.py 9090"""

import json
import queue
import sys
import time
from typing import Any

import roslibpy

ros = roslibpy.Ros("127.0.0.1", int(sys.argv[1]))
ros.run()
verdicts: queue.Queue[Any] = queue.Queue()
roslibpy.Topic(ros, "/pickbridge/verdicts", "std_msgs/msg/String").subscribe(verdicts.put)
velocity = roslibpy.Topic(ros, "/cmd_vel", "geometry_msgs/msg/Twist")
print("topics:", *ros.get_topics())


def drive(speed: float, seconds: float) -> None:
    """The robot moves only while velocities keep coming."""
    for _ in range(round(seconds * 10)):
        velocity.publish(roslibpy.Message({"linear": {"x": speed}}))
        time.sleep(0.1)
    velocity.publish(roslibpy.Message({}))
    verdict = json.loads(verdicts.get(timeout=60)["data"])
    print(f"{speed} m/s: {verdict['outcome']}: {verdict['reason']}")


drive(0.2, 3)
drive(3, 0.3)

results: queue.Queue[Any] = queue.Queue()
goal = {"pose": {"header": {"frame_id": "map"}, "pose": {"position": {"x": 4, "y": 9}, "orientation": {"w": 1}}}}
navigator = roslibpy.ActionClient(ros, "/navigate_to_pose", "nav2_msgs/action/NavigateToPose")
navigator.send_goal(roslibpy.Goal(goal), results.put, lambda _feedback: None, results.put)
print("goal:", results.get(timeout=120)["values"])
ros.terminate()
