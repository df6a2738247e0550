"""The world language on one card: an example of each statement and property, and what it means."""

from mcframe.messages import words


def reference() -> dict[str, dict[str, str]]:
    return {
        words("Statements, one a line"): {
            "gamma 0.9": words("The discount, from 0 to 1."),
            "actions up right down left": words("Also stay, and diagonals such as up-right."),
            "step -1": words("What a move pays, if nothing else says."),
            "boundary -1": words("What a bump into an edge or a wall pays."),
            "slip left 0.1 right 0.1": words("A move may turn left or right, go back, or stay."),
            "wind up 0 1 1 0": words("A strength for each column, or for each row if sideways."),
            "gust 1/3": words("The chance that wind is one stronger, and that it is one weaker."),
            "wall (1,2) (1,3)": words("A thin wall between two cells, as (row,column)."),
            "from A to B reward 10": words("Any action on A puts the agent on B."),
            "let noise = 0.2": words("A name for a number, as in slip left (noise / 2)."),
            "map\n  S . # .\nend": words("The rows, top first: . is floor, # a wall, S a start."),
        },
        words("Tiles"): {
            "tile T reward 1": words("Paid by a move that ends here, in place of step."),
            "tile R reward 10 @ 0.1 or 0 @ 0.9": words("A random reward."),
            "tile G terminal": words("Arriving ends the episode."),
            "tile E reward 1 exit": words("Any action here pays the reward, and ends the episode."),
            "tile ~ slip left 0.2 right 0.2": words(
                "Ice: its own slip, for moves that begin here."
            ),
            "tile c reward 1 once": words("Pays only on the first arrival."),
            "tile K gives key": words("The agent holds the key from then on."),
            "tile D needs key": words("A wall, unless the agent holds the key."),
            "tile > only right": words("Can be entered only by these moves."),
            "tile P to S": words("Arriving puts the agent on S."),
            "tile B reward -1 blocks": words("Pays, and leaves the agent where it was."),
            "tile W wall": words("Can't be entered."),
            "tile A start": words("Episodes start here."),
        },
        words("Named states, in place of a map"): {
            "states high low flat": words("All of the states."),
            "start high": words("Episodes start here."),
            "terminal flat": words("Arriving ends the episode."),
            "high wait -> low reward 1": words("A state, an action and where it leads."),
            "low search -> high 0.6, flat 0.4 reward -3": words("Outcomes with their chances."),
        },
    }
