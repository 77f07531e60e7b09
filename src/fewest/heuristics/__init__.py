"""What serves the heuristics of any domain: pattern databases by abstraction, and checking a heuristic's promises."""
