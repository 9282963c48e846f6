-- Version 1 of the world file. docs/worlds.md explains it.

CREATE TABLE recipe (json BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
CREATE TABLE assets (path TEXT PRIMARY KEY, bytes BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;
CREATE TABLE edits (number INTEGER PRIMARY KEY, cbor BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;

-- The rest only index the edits.
CREATE VIRTUAL TABLE strokes USING rtree_i32 (number, min_x, max_x, min_y, max_y, min_z, max_z);
-- A voxel is a unit cube, since an R-tree cannot sort boxes without volume. The fourth axis runs from 0 to the number
-- of the voxel's next change of metadata, or else to 2^31 - 1.
CREATE VIRTUAL TABLE marked USING rtree_i32 (number, min_x, max_x, min_y, max_y, min_z, max_z, zero, until);
CREATE TABLE metadata (x INTEGER, y INTEGER, z INTEGER, number INTEGER, PRIMARY KEY (x, y, z, number)) STRICT, WITHOUT ROWID;
CREATE TABLE block_types (material INTEGER, number INTEGER, PRIMARY KEY (material, number)) STRICT, WITHOUT ROWID;
