{% from "tsql/parts.sql" import insert_into %}

{# `is_pending` is a query that has a row for the events `e` whose key is to be worked out again. #}
{% macro apply(is_pending) %}
-- Make history agree with the events of those keys.
WITH
own_events AS (SELECT e.* FROM {{ events }} AS e WHERE EXISTS ({{ is_pending }})),
{{ version_steps }}
{{ insert_into(versions) }} SELECT * FROM steps WHERE {{ helper }}step IS NOT NULL;
-- A version that is added can start where one that is removed did, so those go first.
MERGE INTO {{ history }} AS h USING {{ versions }} AS c ON {{ same_version }}
WHEN MATCHED AND c.{{ helper }}step = 'remove' THEN DELETE;
MERGE INTO {{ history }} AS h USING {{ versions }} AS c ON {{ same_version }}
{{ version_writes }};
{%- endmacro %}
