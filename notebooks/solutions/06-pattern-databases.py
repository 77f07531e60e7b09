"""Solutions. Each cell takes the place of the one in 06-pattern-databases.ipynb that has the same exercise."""


# %%
def pattern_table(group, goal, width):
    first = pattern_of(goal, group)
    table, queue = {first: 0}, deque([first])
    while queue:
        pattern = queue.popleft()
        for child, _ in pattern_moves(pattern, width, len(goal)):
            if child not in table:
                table[child] = table[pattern] + 1
                queue.append(child)
    return table


lab.exercise("a pattern table", pattern_table)


# %%
def additive_table(group, goal, width):
    first = pattern_of(goal, group)
    table, queue = {first: 0}, deque([first])
    while queue:
        pattern = queue.popleft()
        for child, is_own in pattern_moves(pattern, width, len(goal)):
            moves = table[pattern] + is_own
            if child not in table or moves < table[child]:
                table[child] = moves
                queue.append(child) if is_own else queue.appendleft(child)
    return table


table_works = lab.exercise("an additive table", additive_table)
table_works


# %%
def estimate(board, tables):
    return sum(table[pattern_of(board, group)] for group, table in tables.items())


estimate_works = lab.exercise("adding tables", estimate)
estimate_works


# %%
def rank(pattern, cells):
    """`cells` is the number of cells on the board."""
    index = 0
    for place, cell in enumerate(pattern):
        index = index * (cells - place) + cell - sum(earlier < cell for earlier in pattern[:place])
    return index


lab.exercise("ranking", rank)


# %%
def entries(cells, pieces):
    return 1 if pieces == 0 else cells * entries(cells - 1, pieces - 1)


lab.exercise("entries", entries)


# %%
groups = [[1, 2, 3, 5], [4, 6, 7, 8]]
lab.exercise("another good partition", groups)


# %%
def unrank(index, count, cells):
    digits, free = [], list(range(cells))
    for place in reversed(range(count)):
        index, digit = divmod(index, cells - place)
        digits.append(digit)
    return tuple(free.pop(digit) for digit in reversed(digits))


lab.exercise("unranking", unrank)
