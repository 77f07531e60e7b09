"""What the stepper shows, apart from the widget: a search's steps, and their pictures.

`runs` says which searches to watch. `engine` and `own` write each into a `Recording`, and `ending` adds its last step.
From that, `scene` makes what the page plays, and `frames` makes still pictures and GIFs.
"""
