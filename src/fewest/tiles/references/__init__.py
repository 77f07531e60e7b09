"""Reference boards: slow boards, remembered with their shortest solutions, which bound the boards near them.

If a reference needs L moves, and d moves join it to a board, then the board needs at least L - d and at most L + d.

reference   one entry, and its checks
collection  the SQLite file
index       the bound: finding a board, or its neighbours, among the references
advice      what the driver sees: look up, bound, learn
admin       adding, verifying, export and import
server      sharing a collection with a class
link        a client's side of that
"""
