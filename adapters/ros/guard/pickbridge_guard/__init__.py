"""The robot's side of pickbridge. Only ros1, ros2 and shell import ROS."""
