-- The migration from version 1 of the world file to version 2. It only adds tables.
--
-- Stored worlds must keep opening, so these statements must stay as they are.

-- The numbers of the undos, the redos, and the edits that say whether a material can be dug.
CREATE TABLE history (number INTEGER PRIMARY KEY) STRICT;

-- The samples that an edit overwrote, if its result depended on the ground. They follow from the recipe and the edits.
CREATE TABLE patches (number INTEGER PRIMARY KEY, cbor BLOB NOT NULL, checksum INTEGER NOT NULL) STRICT;

PRAGMA user_version = 2;
