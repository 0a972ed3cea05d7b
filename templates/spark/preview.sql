WITH
{% include "spark/judged.sql" +%}
SELECT inline(array(
{% for change in changes %}
  struct('{{ change }}' AS Change, count_if(change = '{{ change }}') AS Row_Count){{ "," if not loop.last }}
{% endfor %}
))
FROM (SELECT IF(verdict IS NULL, change, raise_error(concat({{ refused }}, verdict))) AS change FROM judged);
