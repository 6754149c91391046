site_name: rewards
site_description: Reward functions for GRPO and other RL with verifiable rewards
site_dir: build/site
hooks: [docs/hook.py]
exclude_docs: |
  hook.py
  __pycache__/
watch: [src, examples, README.md, CHANGELOG.md]

extra_css: [site.css]
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy, toc.follow]

# docs/hook.py makes the pages under repository/ from the files outside docs/ that a page links to.
not_in_nav: repository/
nav:
  - Home: index.md
  - Overview and installation: repository/README.md.md
  - Tutorial: repository/examples/tutorial.ipynb.md
  - Guides:
      - Choose a reward for a data set: datasets.md
      - Switch from TRL or open-r1: migration.md
      - Connect a trainer: trainers.md
      - Configure rewards: configuration.md
      - Check, probe and score: cli.md
      - Probe for exploits: probe.md
      - Monitor a run: monitor.md
      - Troubleshoot: troubleshooting.md
      - Grade a task:
          - Maths: grading.md
          - Code: code.md
          - SQL: sql.md
          - Choices and short answers: answers.md
          - Judges and rubrics: judge.md
          - Instructions and language: instructions.md
          - Tool calls and schemas: tools.md
          - JSON content: json.md
          - Images: vision.md
          - Agents: agents.md
  - Reference:
      - Rewards: rewards.md
      - API reference: api.md
      - Benchmarks: benchmarks.md
      - A training comparison: training.md
      - Architecture: architecture.md
      - Changelog: repository/CHANGELOG.md.md

validation:
  nav:
    omitted_files: info
  links:
    anchors: warn
    unrecognized_links: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # The same anchors as on GitHub.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/hook.py:FenceExamples]
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]
            docstring_section_style: list
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
              # tests/test_docstrings.py compares `Args:` with the signatures.
              warn_unknown_params: false
              warn_missing_types: false
