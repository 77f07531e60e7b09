site_name: fewest
strict: true
use_directory_urls: false # so that the site also opens from disk
theme:
  name: material
  font: false # which would be loaded from the web
  icon: { logo: material/puzzle }
  features: [navigation.tabs, navigation.sections, navigation.footer, search.highlight, content.code.copy]
extra_css: [site.css]
exclude_docs: "*.py"
hooks: [docs/site_hooks.py]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - toc: { permalink: true, toc_depth: 3 }
  - pymdownx.betterem: { smart_enable: all } # A star inside or after a word, as in A*, opens no emphasis.
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search:
      separator: '[\s\-_.,:;()\[\]"`/=]+' # so that `lab.compare` and `time_limit` are found by their parts
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            show_root_toc_entry: false
            show_source: false
            merge_init_into_class: true
            separate_signature: true
            docstring_section_style: list
            docstring_options: { returns_multiple_items: false }
            line_length: 100
nav:
  - Home: index.md
  - Learn and teach:
      - Take or teach the course: course.md
      - Start here: notebooks/01-start.md
      - Syllabus: notebooks/syllabus.md
      - Notes for the lecturer: notebooks/lecturer.md
      - Watch a search, play and draw: widgets.md
      - Read the textbook searches: textbook.md
      - Lessons: [] # site_hooks.py fills the empty sections.
      - Assignments: []
  - Solve:
      - Solve sliding puzzles: boards.md
      - Solve mazes and routes: mazes.md
      - Solve Mario: mario.md
      - Run any search on any puzzle: search.md
      - Choose a domain: domains.md
      - Solve the cube, or any permutation puzzle: permutations.md
      - Limit, resume or shorten a search: long-searches.md
      - Reuse solved boards: references.md
      - Search on a cluster: clusters.md
  - Do research:
      - Bring your own puzzle: your-own.md
      - Write your own search: own-search.md
      - Build a heuristic: heuristics.md
      - Learn a heuristic: learning.md
      - Run an experiment: experiments.md
      - Reproduce the tables: reproducing.md
      - Studies: []
  - Look up:
      - Commands: commands.md
      - Input formats: formats.md
      - Tuned methods for boards: algorithms.md
      - Compiling: compiling.md
      - Performance: performance.md
      - Sizes and limits: limits.md
      - Stored files: storage.md
      - The code: code.md
      - Changelog: CHANGELOG.md
  - Python interface:
      - api/index.md
      - api/tiles.md
      - api/mazes.md
      - api/routes.md
      - api/mario.md
      - api/search.md
      - api/domains.md
      - api/heuristics.md
      - api/lab.md
      - api/textbook.md
