# yaml-language-server: $schema=../schemas/site.schema.json
#
# The warehouse that pickbridge uses when no --site is given. Bays line the west wall, a walkway runs north to south,
# and three aisles lie between the racks in the east. A carton's `twin` key says how it really is. Only the simulation
# sees that, so the picker has to find out for itself.
version: 1
name: demo
bounds: [[0, 0], [26, 16]]

obstacles:
  - { id: rack-a, polygon: [[10, 0], [22.4, 0], [22.4, 0.9], [10, 0.9]] }
  - { id: rack-b1, polygon: [[10, 4], [15, 4], [15, 5], [10, 5]] }
  - { id: rack-b2, polygon: [[17.4, 4], [22.4, 4], [22.4, 5], [17.4, 5]] }
  - { id: rack-c1, polygon: [[10, 8.2], [15, 8.2], [15, 9.2], [10, 9.2]] }
  - { id: rack-c2, polygon: [[17.4, 8.2], [22.4, 8.2], [22.4, 9.2], [17.4, 9.2]] }
  - { id: rack-d1, polygon: [[10, 12.3], [15, 12.3], [15, 13.3], [10, 13.3]] }
  - { id: rack-d2, polygon: [[17.4, 12.3], [20, 12.3], [20, 13.3], [17.4, 13.3]] }
  - { id: cage-shelf, polygon: [[22.6, 15.4], [25.4, 15.4], [25.4, 12.6], [26, 12.6], [26, 16], [22.6, 16]] }
  - { id: packing-bench, polygon: [[3.6, 0], [6, 0], [6, 0.8], [3.6, 0.8]] }
  - { id: pillar-south, polygon: [[5.2, 4], [5.6, 4], [5.6, 4.4], [5.2, 4.4]] }
  - { id: pillar-north, polygon: [[5.2, 11.6], [5.6, 11.6], [5.6, 12], [5.2, 12]] }

# Against the north wall, and open to the south. Try "count rack E".
racks:
  - { id: E, pose: [19.4, 15.69, 3.1416], size: [3.6, 0.6], slots: 6, levels: [0.1, 0.6, 1.1] }

zones:
  - { id: walkway, kind: limit, maxSpeed: 0.4, polygon: [[7, 0], [8.4, 0], [8.4, 16], [7, 16]] }
  - { id: charger, kind: keepout, polygon: [[0, 13.8], [4, 13.8], [4, 16], [0, 16]] }
  - { id: cage, kind: restricted, roles: [supervisor], polygon: [[22.2, 12], [26, 12], [26, 16], [22.2, 16]] }
  # Fetching C-133 or C-134 from here takes a second person's approval.
  - { id: bonded-store, kind: approval, polygon: [[10, 13.3], [13.2, 13.3], [13.2, 16], [10, 16]] }

operators:
  - { name: supervisor, role: supervisor }

bays:
  - { id: bay-1, pose: [1.8, 2.5, 0] }
  - { id: bay-2, pose: [1.8, 5.5, 0] }
  - { id: bay-3, pose: [1.8, 8.5, 0] }
  - { id: bay-4, pose: [1.8, 11.5, 0] }

robots:
  - { id: picker-1, pose: [4.5, 7, 0] }

cartons:
  # The middle aisle. C-102, C-103 and C-104 look alike, and only C-104 will move.
  - { id: C-101, sku: "710101", pose: [11.2, 7.95, 0], color: blue, mass: 3 }
  - { id: C-102, sku: "710102", pose: [18.4, 7.95, 0], color: red, mass: 5, twin: { bolted: true } }
  - { id: C-103, sku: "710103", pose: [13.6, 5.25, 0], color: red, mass: 4, twin: { mass: 40 } }
  - { id: C-104, sku: "710104", pose: [20.2, 7.95, 0], color: red, mass: 5 }
  # Left in the charger's keep-out, and locked in the cage.
  - { id: C-105, sku: "710105", pose: [1.2, 15.4, 0], color: blue, mass: 2 }
  - { id: C-106, sku: "710106", pose: [24, 15.15, 0], color: yellow, mass: 3 }
  # Put back carelessly, and gone without a word to the inventory.
  - { id: C-107, sku: "710107", pose: [11.4, 5.35, 0], color: green, mass: 4, twin: { pose: [11.52, 5.4, 0.2] } }
  - { id: C-108, sku: "710108", pose: [19.2, 5.25, 0], color: brown, mass: 3, twin: { missing: true } }
  # Twice its claimed weight, and still light enough to lift.
  - { id: C-109, sku: "710109", pose: [21.4, 5.25, 0], color: brown, mass: 3, twin: { mass: 6 } }
  - { id: C-110, sku: "710110", pose: [12.6, 7.85, 0.35], color: yellow, mass: 2 }
  - { id: C-111, sku: "710111", pose: [14.1, 7.95, 0], color: brown, mass: 6 }
  - { id: C-112, sku: "710112", pose: [21.7, 7.975, 0], size: [0.3, 0.25], color: green, mass: 1.5 }

  # The south aisle.
  - { id: C-113, sku: "720113", pose: [11, 1.15, 0], color: brown, mass: 4 }
  - { id: C-114, sku: "720113", pose: [11.9, 1.15, 0], color: brown, mass: 4 }
  - { id: C-115, sku: "720115", pose: [13.8, 1.25, -0.3], color: blue, mass: 3 }
  - { id: C-116, sku: "720116", pose: [18.2, 1.15, 0], color: green, mass: 2.5 }
  - { id: C-117, sku: "720117", pose: [19.8, 1.2, 1.5708], color: yellow, mass: 5 }
  - { id: C-118, sku: "720118", pose: [21.5, 1.15, 0], color: red, mass: 7 }
  - { id: C-119, sku: "720119", pose: [10.8, 3.75, 0], color: blue, mass: 2 }
  - { id: C-120, sku: "720120", pose: [12.7, 3.775, 0], size: [0.3, 0.25], color: yellow, mass: 1 }
  - { id: C-121, sku: "720121", pose: [14.3, 3.75, 0], color: green, mass: 4 }
  - { id: C-122, sku: "720122", pose: [18.9, 3.65, 0.25], color: brown, mass: 5 }
  - { id: C-123, sku: "720123", pose: [20.8, 3.75, 0], color: blue, mass: 3 }

  # The north aisle, and the back of the last racks.
  - { id: C-124, sku: "730124", pose: [11, 9.45, 0], color: green, mass: 3 }
  - { id: C-125, sku: "730125", pose: [12.6, 9.45, 0], color: brown, mass: 6 }
  - { id: C-126, sku: "730126", pose: [14.1, 9.55, 0.5], color: red, mass: 2 }
  - { id: C-127, sku: "730127", pose: [18.4, 9.45, 0], color: yellow, mass: 4 }
  - { id: C-128, sku: "730127", pose: [19.3, 9.45, 0], color: yellow, mass: 4 }
  - { id: C-129, sku: "730129", pose: [21.2, 9.45, 0], color: blue, mass: 5 }
  - { id: C-130, sku: "730130", pose: [11.7, 12.05, 0], color: blue, mass: 3 }
  - { id: C-131, sku: "730131", pose: [13.4, 12.075, 0], size: [0.3, 0.25], color: brown, mass: 1.5 }
  - { id: C-132, sku: "730132", pose: [18.8, 11.95, -0.2], color: green, mass: 4 }
  - { id: C-133, sku: "740133", pose: [11.2, 13.55, 0], color: red, mass: 3 }
  - { id: C-134, sku: "740134", pose: [12.7, 13.55, 0], color: brown, mass: 5 }
  - { id: C-135, sku: "740135", pose: [14.1, 13.65, -0.4], color: yellow, mass: 2 }
  - { id: C-136, sku: "740136", pose: [18.7, 13.55, 0], color: blue, mass: 4 }

  # In the rack. Someone has put C-204 back on the wrong shelf.
  - { id: C-201, sku: "750201", location: E-02-1, color: brown, mass: 5 }
  - { id: C-202, sku: "750202", location: E-02-2, color: blue, mass: 3 }
  - { id: C-203, sku: "750203", location: E-03-3, color: green, mass: 2 }
  - { id: C-204, sku: "750204", location: E-05-2, color: yellow, mass: 3, twin: { location: E-05-3 } }

twin:
  people:
    - { id: walker, route: [[7.7, 15.2], [7.7, 0.8]], speed: 1.2, pause: 8 }
    - { id: stock-checker, route: [[16.2, 15.2], [16.2, 1.6]], speed: 1, pause: 10, startAt: 8 }
