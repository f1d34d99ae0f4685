-- `OR`, `AND`, `-word` and brackets become operators in a filter's `q`. Where a stored `q` has them as words, they are
-- put in quotes, so that it selects what it did.
CREATE TEMP TABLE quoted AS
WITH RECURSIVE
    stored (q) AS (
        SELECT spec ->> '$.model.filter.q' FROM monitors
        UNION SELECT summary ->> '$.spec.filter.q' FROM results
        UNION SELECT spec ->> '$.filter.q' FROM jobs WHERE state < 2
    ),
    -- A character at a time. `word` is the unquoted word so far, and an added space ends the last.
    walk (q, rest, done, word, in_quotes) AS (
        SELECT q, q || ' ', '', '', 0 FROM stored WHERE typeof(q) = 'text'
        UNION ALL
        SELECT q, substr(rest, 2),
            CASE WHEN NOT in_quotes AND rest NOT GLOB word_end THEN done
                 WHEN word IN ('OR', 'AND') OR word GLOB '-?*' OR word GLOB '*[()]*'
                     THEN done || '"' || word || '"' || substr(rest, 1, 1)
                 ELSE done || word || substr(rest, 1, 1) END,
            iif(in_quotes OR rest GLOB word_end, '', word || substr(rest, 1, 1)),
            in_quotes <> (rest GLOB '"*')
        FROM walk, (
            SELECT '["' || char(1, 45, 32, 0x85, 0xa0, 0x1680, 0x2000, 45, 0x200a, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000)
                || ']*' AS word_end
        )
        WHERE rest <> ''
    )
SELECT q AS old, substr(done, 1, length(done) - 1) AS new FROM walk WHERE rest = '' AND done <> q || ' ';

UPDATE monitors SET spec = json_set(spec, '$.model.filter.q', new) FROM quoted WHERE old = spec ->> '$.model.filter.q';
UPDATE results SET summary = json_set(summary, '$.spec.filter.q', new) FROM quoted WHERE old = summary ->> '$.spec.filter.q';
UPDATE jobs SET spec = json_set(spec, '$.filter.q', new) FROM quoted WHERE state < 2 AND old = spec ->> '$.filter.q';
DROP TABLE quoted;
