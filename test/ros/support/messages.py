"""Builds the message packages that Debian and PyPI lack, for tests only: python -m support.messages 1|2 FOLDER.

They hold just the fields that pickbridge touches, so they do not talk to nodes built on the full packages.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

Package = dict[str, str]

CONTROL: Package = {
    "msg/GripperCommand.msg": "float64 position; float64 max_effort",
    "action/GripperCommand.action": (
        "control_msgs/GripperCommand command; ---; "
        "float64 position; float64 effort; bool stalled; bool reached_goal; ---; float64 position"
    ),
    "action/FollowJointTrajectory.action": (
        "trajectory_msgs/JointTrajectory trajectory; ---; "
        "int32 error_code; string error_string; ---; string[] joint_names"
    ),
}
CONTROL_2: Package = {
    **CONTROL,
    "action/ParallelGripperCommand.action": (
        "sensor_msgs/JointState command; ---; "
        "sensor_msgs/JointState state; bool stalled; bool reached_goal; ---; sensor_msgs/JointState state"
    ),
}
VISION: Package = {
    "msg/BoundingBox3D.msg": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
    "msg/Detection3DArray.msg": "std_msgs/Header header; vision_msgs/Detection3D[] detections",
}
DETECTION = "std_msgs/Header header; vision_msgs/ObjectHypothesisWithPose[] results; vision_msgs/BoundingBox3D bbox"
VISION_1: Package = {
    **VISION,
    "msg/ObjectHypothesisWithPose.msg": "int64 id; float64 score",
    "msg/Detection3D.msg": DETECTION,
}
VISION_2: Package = {
    **VISION,
    "msg/ObjectHypothesis.msg": "string class_id; float64 score",
    "msg/ObjectHypothesisWithPose.msg": "vision_msgs/ObjectHypothesis hypothesis",
    "msg/Detection3D.msg": f"{DETECTION}; string id",
}
TF: Package = {"msg/TFMessage.msg": "geometry_msgs/TransformStamped[] transforms"}
NEEDS = ["std_msgs", "geometry_msgs", "sensor_msgs", "trajectory_msgs"]

MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><description>For tests</description>
  <maintainer email="nobody@example.invalid">pickbridge</maintainer><license>MIT</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""
CMAKE = """cmake_minimum_required(VERSION 3.20)
project({name})
foreach(needed ament_cmake rosidl_default_generators {needs})
  find_package(${{needed}} REQUIRED)
endforeach()
rosidl_generate_interfaces({name} {files} DEPENDENCIES {needs})
ament_package()
"""


def run(*command: object) -> None:
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL)


def write(source: Path, package: Package) -> None:
    for file, fields in package.items():
        (source / file).parent.mkdir(parents=True, exist_ok=True)
        (source / file).write_text(fields.replace("; ", "\n") + "\n")
    (source / "package.xml").write_text(MANIFEST.format(name=source.name))


def build_ros1(folder: Path, name: str, package: Package) -> None:
    source = folder / "share" / name
    write(source, package)
    for action in source.glob("action/*.action"):
        run(sys.executable, "/usr/lib/actionlib_msgs/genaction.py", action, "-o", source / "msg")
    includes = [f"-I{other}:/usr/share/{other}/msg" for other in [*NEEDS, "actionlib_msgs"]]
    generate = [sys.executable, "/usr/lib/genpy/genmsg_py.py", "-p", name, "-o", folder / "python" / name / "msg"]
    run(*generate, *includes, f"-I{name}:{source / 'msg'}", *source.glob("msg/*.msg"))
    run(*generate, "--initpy")


def mend_wheels() -> None:
    """The wheels' CMake files name include folders of the machine that made them."""
    for file in Path(sys.prefix).glob("share/*/cmake/*__rosidl_generator_pyExport.cmake"):
        file.write_text(re.sub(r'"/opt/python/[^"]*"', '""', file.read_text()))


def build_ros2(folder: Path, name: str, package: Package) -> None:
    mend_wheels()
    os.environ["AMENT_PREFIX_PATH"] = sys.prefix
    source, build = folder / "source" / name, folder / "build" / name
    write(source, package)
    (source / "CMakeLists.txt").write_text(CMAKE.format(name=name, needs=" ".join(NEEDS), files=" ".join(package)))
    settings = {
        "CMAKE_INSTALL_PREFIX": folder,
        "CMAKE_PREFIX_PATH": sys.prefix,
        "Python3_EXECUTABLE": sys.executable,
        "PYTHON_INSTALL_DIR": "python",
        "BUILD_TESTING": "OFF",
    }
    run("cmake", "-S", source, "-B", build, *(f"-D{key}={value}" for key, value in settings.items()))
    run("cmake", "--build", build, "--parallel", 2, "--target", "install")


if __name__ == "__main__":
    build, packages = {
        "1": (build_ros1, {"control_msgs": CONTROL, "vision_msgs": VISION_1}),
        "2": (build_ros2, {"control_msgs": CONTROL_2, "vision_msgs": VISION_2, "tf2_msgs": TF}),
    }[sys.argv[1]]
    for item in packages.items():
        build(Path(sys.argv[2]).resolve(), *item)
