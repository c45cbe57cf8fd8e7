# Parameters for move_base.ros.ts. Load them under /move_base, and remap its cmd_vel to /pickbridge/stack_vel.
# The suite publishes the map, and the frame stack_map, by which it can shift where move_base believes that it is.
base_local_planner: dwa_local_planner/DWAPlannerROS
controller_frequency: 10
planner_frequency: 2
planner_patience: 1
global_costmap: &costmap
  global_frame: stack_map
  robot_base_frame: base_link
  footprint: [[0.35, 0.3], [0.35, -0.3], [-0.35, -0.3], [-0.35, 0.3]]
  transform_tolerance: 1
  update_frequency: 3
  plugins:
    - { name: static, type: "costmap_2d::StaticLayer" }
    - { name: inflation, type: "costmap_2d::InflationLayer" }
local_costmap:
  <<: *costmap
  global_frame: odom
  rolling_window: true
  width: 3
  height: 3
  resolution: 0.05
  plugins:
    - { name: obstacles, type: "costmap_2d::ObstacleLayer" }
    - { name: inflation, type: "costmap_2d::InflationLayer" }
  obstacles:
    observation_sources: scan
    scan: { data_type: LaserScan, topic: /scan, marking: true, clearing: true }
DWAPlannerROS:
  max_vel_x: 0.7
  max_vel_trans: 0.7
  min_vel_y: 0
  max_vel_y: 0
  vy_samples: 1
  vx_samples: 6
  acc_lim_trans: 2.5
