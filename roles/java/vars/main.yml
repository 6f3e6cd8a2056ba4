---
# After the role probe, only what the scenarios need. Alone, both.
_rockslab_java_needs: "{{ _rockslab_survey.needs.java | default({'jdk': '', 'maven': ''}) }}"
