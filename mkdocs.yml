site_name: LSP Explorer
site_dir: build/manual
use_directory_urls: false  # So that the manual opens from a disk.
strict: true
exclude_docs: hooks.py
hooks: [docs/hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Getting started: [index.md, pages.md]
  - How to: [prints.md, images.md, own-problem.md, lesson.md, serving.md]
  - The method: [method.md, results.md]
  - Reference: [library.md, commands.md, formats.md, benchmarks.md, architecture.md]

theme:
  name: material
  font: false  # Fonts would come from another host.
  features: [navigation.sections]

markdown_extensions:
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options: {warnings: false}
            extensions: [docs/hooks.py]
            filters: ["!^_"]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
