"""The thresholds that choose between ways of working. None changes a chance by more than is unresolved.

Each is a size at which two ways of working cross over, or at which an analysis gives up.
`python tests/benchmarks/methods.py thresholds` times the benchmark's questions with each at an eighth, and at
eight times. In brackets is the worst slowdown at those two. Where there are none, no question was slower by
more than the noise of 1.6×, so the threshold is only a rough guard.
"""

from __future__ import annotations

import sys

# Pools

# Past this many kept dice, `few kept` is slower than `identical dice` (10×, none).
FEW_KEPT = 12
# Past this many kept dice for each face, so is `uniform dice` (18×, none).
KEPT_PER_FACE = 4
# A count that is read up to here is followed as that many kept dice (2.9×, none).
FEW_COUNTED = 2
# Values are dense if they span at most this many places each, and SPARE_PLACES more.
PLACES_PER_VALUE = 8
SPARE_PLACES = 256
# With fewer steps than this for a state and a face, the plain sweep is as quick as the packed one.
FEW_SWEEP_STEPS = 100
# Past these, in dice of one sort and in units of work, a packed row takes more memory than it is charged for.
MOST_PACKED_DICE = 200
LONGEST_PACKED_PRODUCT = 60_000
# Python's own integers are quicker up to here. In a browser, FLINT multiplies without its machine code.
SHORT_INTEGER_BITS = 1_000_000 if sys.platform == "emscripten" else 10_000
# Up to this many pairs of terms, multiplying them one by one is quicker than the way into FLINT and out.
FEW_PAIRS = 2000
# Up to this many dice, a power with capped counts is quicker die by die than by squaring.
FEW_CAPPED_DICE = 300

# Numbers

# A table with fewer rows is not worth reordering steps for (1.8×, none).
FEW_ROWS = 2000
# Merging a table's equal rows costs as much as this many quick steps (1.9×, none), and does not pay past this
# many columns.
STEPS_PER_MERGE = 12
MOST_MERGED_COLUMNS = 16
# Past this many measures in branches, they wait for their branch, as each multiplies the outcomes
# (refused, 1.9×).
MOST_MEASURES_AHEAD = 4
# From this many counts on, finding how far each is read pays (none, refused). One with a larger factor is
# not capped.
MANY_COUNTS = 4
MOST_COUNT_FACTOR = 8
# The cells of a table keep this many clusters in common, of at most this many rows. They bound memory, and
# no question of the benchmark reads them.
MOST_SHARED_CLUSTERS = 200
MOST_SHARED_ROWS = 50_000

# Enumeration

# A pool with at most this many multisets is enumerated along with the hand that it joins.
FEW_MULTISETS = 2500
# A hand is kept as at most this many parts (1.9×, none).
MOST_HAND_PARTS = 4
# What the estimates take for a count of dice (none, 11×) or of faces (refused, none) that is not known, and
# for an explosion's outcomes, which no question of the benchmark reads.
USUAL_DICE = 5
USUAL_FACES = 16
USUAL_EXPLOSIONS = 15

# Explosions

# An explosion is followed past the tolerance to make the answer exact, if all the dice draw no more than
# this.
MOST_EXACT_DRAWS = 400
# The search for where explosions stop mattering gives up on a die with more faces, or after more nodes.
MOST_EXPLODING_FACES = 1000
MOST_CUTOFF_STEPS = 200
# A sum of explosions is worked out as a series up to this value, and this degree of its generating function.
FARTHEST_SERIES = 5000
MOST_SERIES_DEGREE = 2400

# Loops and choices

# The least that a state and a wave of new states cost. They make the refusal of an endless search quick.
LOOP_STATE_COST, LOOP_WAVE_COST = 50, 1500
GAME_STATE_COST, GAME_WAVE_COST = 25, 1000
# Work on a loop that has outgrown its own numbers, before asking whether enough of its states are known
# (none, 3.2×).
LOOP_PATIENCE = 20_000
# A state with so few ways through it is quicker to eliminate than to leave to the matrix.
FEW_WAYS_THROUGH = 9
# Running totals are followed exactly if that makes at most this many transitions.
MOST_TOTAL_TRANSITIONS = 200_000
# A loop is unrolled to at most this many nodes.
MOST_UNROLLED_NODES = 200
# An independent part of a loop is explored for at most this many rounds and states.
MOST_PART_ROUNDS = 200
MOST_PART_STATES = 5000
