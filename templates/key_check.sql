SELECT 1 AS found FROM {{ history }} AS h GROUP BY {{ key }} HAVING SUM(h.Row_Is_Latest) > 1 OR {{ has_null }}
UNION ALL
SELECT 1 FROM {{ history }} AS h GROUP BY {{ matched_key }} HAVING SUM(h.Row_Is_Latest) = 0
