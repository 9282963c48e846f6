-- Version 1 of the world file. docs/world-file.md explains it.
--
-- Stored worlds must keep opening, so these statements must stay as they are. A change needs a new version of the
-- format, with a migration.

-- The world itself. Each checksum is the CRC-32 of the blob before it.
CREATE TABLE recipe (json BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
CREATE TABLE assets (path TEXT PRIMARY KEY, bytes BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
CREATE TABLE edits (number INTEGER PRIMARY KEY, cbor BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;

-- The other tables only index the edits. In each, `number` is an edit's, and coordinates are in voxels.

-- The bounding box of each edit that changes the ground, rounded outwards.
CREATE VIRTUAL TABLE strokes USING rtree_i32 (number, min_x, max_x, min_y, max_y, min_z, max_z);

-- Each edit that sets a voxel's metadata. The voxel is a unit cube, since an R-tree cannot sort boxes without volume.
-- The fourth axis runs from 0 to the number of the voxel's next change of metadata, or else to 2^31 - 1.
CREATE VIRTUAL TABLE marked USING rtree_i32 (number, min_x, max_x, min_y, max_y, min_z, max_z, zero, until);

-- The edits that set or remove each voxel's metadata, and those that set each material's block type.
CREATE TABLE metadata (x INTEGER, y INTEGER, z INTEGER, number INTEGER, PRIMARY KEY (x, y, z, number)) STRICT, WITHOUT ROWID;
CREATE TABLE block_types (material INTEGER, number INTEGER, PRIMARY KEY (material, number)) STRICT, WITHOUT ROWID;
