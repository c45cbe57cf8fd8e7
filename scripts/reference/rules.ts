/** Every rule name, with the condition under which it objects. A test holds the names against the source. */
export const DENYING_RULES: Record<string, string> = {
  'schema.line': 'A line given to `check` is not JSON of the form `{"id", "from"?, "action"}`.',
  'schema.action': 'The action has an unknown type or key, or a missing, non-finite or out-of-range value.',
  'identity.role': 'A `viewer` proposes anything but `stop`.',
  'identity.robot': 'The identity may not use this robot.',
  'identity.approver': 'An approval was given but is not valid.',
  'state.ability': 'The robot lacks the arm or the force sensor that the action needs. Its own arm cannot probe.',
  'state.missing':
    'A needed reading is absent or unusable. Motion needs base and scan, and the people, arm and (for arm motion) force readings if the robot has them.',
  'state.stale': 'Such a reading is older than `maxReadingAge`, or stamped more than 0.05 s ahead.',
  'state.localization':
    'The scan contradicts the pose (for motion and `inspect`), or no recent scan has confirmed it (for motion).',
  'state.unknownTarget': 'There is no such carton.',
  'state.unknownBay': 'There is no such bay.',
  'state.claimed': "Another robot's task has claimed the carton or the location.",
  'state.gripper':
    'The gripper is full for a `pick`, `probe` or arm check, is empty for a `place`, has lost its load, or holds something unknown.',
  'state.armOut':
    'The arm is out by over 5 mm (10 mm by the camera), and the action is a motion other than `retract` or `place`. For the own arm, a joint is not stowed, and only `retract` passes.',
  'state.latched': 'A latch is waiting for a reset.',
  'state.moving': 'The base moves faster than 0.02 m/s or 0.05 rad/s.',
  'state.unseen': "The robot's camera does not show the carton to be probed or picked.",
  'state.unchecked':
    'A distrusted feed described the carton to be picked, and it has not been inspected or touched since.',
  'state.reach':
    "The carton is off the arm's line or out of reach. Or the load would not end wholly in the bay, clear of the base, and within 0.05 m and 0.1 rad of a given pose.",
  'state.height': "The elevation plus 0.04 m is above the arm's `maxLift`.",
  'state.error': 'The authority could not finish its check.',
  'state.outsideContext':
    'The target is not in the permitted context. The action is refused before the authority sees it.',
  'state.budget': "The action goes beyond a trial's budget of probes. It is refused in the same way.",
  'force.probe': 'The force is above `maxForce.probe`.',
  'force.grip': 'The grip is above `maxForce.grip`.',
  'force.lift': 'The force of a pick or a lift probe is above `maxForce.lift`.',
  'force.probeDistance': 'A probe goes farther than `maxProbeDistance`.',
  'force.zone': "A probe or lift force is above a zone's `maxForce`. For `place`, the measured weight counts.",
  'force.zoneGrip': 'The same for the grip. For `place`, the measured grip counts, or else `maxForce.grip`.',
  'force.unmeasured': "A zone limits force, and the robot's own arm has no `wrench`.",
  'speed.max': 'The speed is above what the policy, the robot or its measured braking allows.',
  'speed.turn': 'The same for the turn rate.',
  'speed.raised': 'The load is raised, and the speed is above `maxRaisedSpeed`.',
  'speed.zone': 'The speed is above the limit of a zone or the speed mask.',
  'speed.zoneTurn': "The turn rate is above a zone's limit.",
  'speed.standstill': 'The outline touches a cell where the speed mask gives 0 or less.',
  'speed.wayOut': 'A recovery move is too fast.',
  'speed.wayOutTurn': 'A recovery move turns too fast.',
  'speed.wayOutLength': 'A recovery move is too long.',
  'speed.wayOutTurning': 'A recovery move makes more than one full turn.',
  'zone.keepout': 'The outline comes too near a keep-out zone or mask cell.',
  'zone.restricted': "The outline touches a zone that is closed to the proposer's role.",
  'collision.obstacle': 'The outline comes too near an obstacle or a rack, or the arm too near the sides of a slot.',
  'collision.shelf': 'A carton would not clear the shelf above it, or is in a rack at another height.',
  'collision.carton': 'The same for a carton.',
  'collision.robot': 'The same for another robot, at its pose in the site file.',
  'collision.reserved': 'In a fleet, the action needs space that another robot holds.',
  'collision.corridor': 'The corridor of a steered jog is not free all over, at every heading.',
  'collision.map': 'The same for an occupied or unknown cell, or the edge of the map.',
  'collision.bounds': 'The same for the bounds.',
  'collision.occupied': 'The same for scan returns that map and inventory do not explain.',
  'collision.person': "A person is too near the area that the robot's own arm may sweep.",
};

export const ESCALATING_RULES: Record<string, string> = {
  'identity.approval': "The action's type is in `approval.actions`.",
  'identity.trust': 'A distrusted planner or operator proposes a `pick`.',
  'force.approval':
    'A force in the permit is above `approval.forceAbove`. An empty arm that retracts, taps or checks itself gets no more than that unless it asks.',
  'speed.approval': 'A speed is above `approval.speedAbove`.',
  'zone.approval': 'The outline touches a zone of kind `approval`.',
};
