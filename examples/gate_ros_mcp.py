"""ros-mcp through the gate. Start `pickbridge serve --gate 9090`, then run: python gate_ros_mcp.py 9090

It calls the tools as a model would. It needs `pip install ros-mcp`.
"""

import asyncio
import sys

from fastmcp import Client
from ros_mcp.main import mcp

GOAL = {"pose": {"header": {"frame_id": "map"}, "pose": {"position": {"x": 4, "y": 9}, "orientation": {"w": 1}}}}


async def main() -> None:
    async with Client(mcp) as client:

        async def call(tool: str, **arguments: object) -> None:
            print(f"{tool}:", (await client.call_tool(tool, arguments)).data)

        await call("connect_to_robot", ip="127.0.0.1", port=int(sys.argv[1]))
        await call("get_topics")
        await call("subscribe_once", topic="/odom", msg_type="nav_msgs/msg/Odometry")
        velocity = {"topic": "/cmd_vel", "msg_type": "geometry_msgs/msg/Twist"}
        await call("publish_once", **velocity, msg={"linear": {"x": 3}})
        await call("publish_for_durations", **velocity, messages=[{"linear": {"x": 0.2}}], durations=[3], rate_hz=10)
        navigation = {"action_name": "/navigate_to_pose", "action_type": "nav2_msgs/action/NavigateToPose"}
        await call("send_action_goal", **navigation, goal=GOAL, timeout=120)


asyncio.run(main())
