-- A review.db as the first release wrote it.
PRAGMA application_id = 1919252087;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE about (assignment TEXT NOT NULL);
INSERT INTO "about" VALUES('cubes');
CREATE TABLE changes (id TEXT NOT NULL UNIQUE, change BLOB NOT NULL);
INSERT INTO "changes" VALUES('0845f7b05b8e57cd73296f00.0',CAST('{"id":"0845f7b05b8e57cd73296f00.0","step":"0845f7b05b8e57cd73296f00","who":"marker","at":"2027-01-04T20:18:52.317283+00:00","what":"cell_77aa01b2c3d4e5f6: 1 / 1","key":["mark","ann","cell_77aa01b2c3d4e5f6"],"value":{"is":"mark","student":"ann","question":"cell_77aa01b2c3d4e5f6","answer":"6ba80ac183cfd553229e38dfc36984d1","share":1.0},"replaces":[],"undoes":""}' AS BLOB));
INSERT INTO "changes" VALUES('8116b8c9cf336dc02d42b52d.0',CAST('{"id":"8116b8c9cf336dc02d42b52d.0","step":"8116b8c9cf336dc02d42b52d","who":"marker","at":"2027-01-04T20:18:52.373453+00:00","what":"cell_77aa01b2c3d4e5f6: 0.25 / 1","key":["mark","bo","cell_77aa01b2c3d4e5f6"],"value":{"is":"mark","student":"bo","question":"cell_77aa01b2c3d4e5f6","answer":"54e8a49ffbf5c59c848475fd9b9e3c0e","share":0.25},"replaces":[],"undoes":""}' AS BLOB));
COMMIT;
