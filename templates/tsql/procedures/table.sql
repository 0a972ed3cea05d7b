-- From {{ defined_in }}.
{{ create }}GO
{% for procedure in procedures %}

{{ procedure | trim }}
{% endfor %}
