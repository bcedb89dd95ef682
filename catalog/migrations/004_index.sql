-- Where the search index is. Without a row it is the embedded one.
CREATE TABLE search_index (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    library TEXT NOT NULL,   -- random; it sets this library's collections apart from others on the same server
    name    TEXT NOT NULL,   -- of the collection in Qdrant; empty is the embedded index
    url     TEXT NOT NULL,   -- where that server was then
    made    BOOLEAN NOT NULL -- the collection has existed, so if it is missing it was lost
);

-- Videos, which need not exist, whose points the index may have missed a change to.
CREATE TABLE unindexed (
    video TEXT PRIMARY KEY,
    token TEXT NOT NULL -- new each time that the video is noted
);
