-- Runs after the columns that both formats have are copied. The old rows are in tables named old_*.
UPDATE pages SET
    position = pages.id,
    -- A file's identity was its digest, a colon and its name.
    digest = iif(substr(old.identity, 65, 1) = ':' AND NOT substr(old.identity, 1, 64) GLOB '*[^0-9a-f]*',
        substr(old.identity, 1, 64), old.identity),
    labelled = old.label NOT IN (old.name, iif(json_valid(old.source),
        ifnull(nullif(json_extract(old.source, '$.label'), ''), old.name), old.name)),
    arranged = old.turns != 0,
    to_find = old.width IS NULL,
    reader = 1,
    model = (
        SELECT CASE count(DISTINCT read.model) WHEN 0 THEN '*' WHEN 1 THEN min(read.model) ELSE '' END
        FROM staves JOIN old_readings AS read USING (id) WHERE staves.page = pages.id
    )
FROM old_pages AS old WHERE old.id = pages.id;

UPDATE pages SET source = json_set(source, '$.manifest', (SELECT origin FROM old_books WHERE id = book))
WHERE iif(json_valid(source), json_extract(source, '$.canvas') != '', false);
