format: jb-book
root: book/intro
parts:
  - caption: Start here
    chapters:
      - file: book/papers
      - file: book/method
      - file: book/lab
  - caption: Imitating a model
    chapters:
      - file: notebooks/ultimatum
      - file: notebooks/marshmallow
      - file: notebooks/gamble
      - file: notebooks/procrastination
      - file: notebooks/trader
  - caption: Playing with others
    chapters:
      - file: notebooks/trust_games
      - file: notebooks/repeated_games
  - caption: Measuring a bias
    chapters:
      - file: notebooks/bandit_bias
      - file: notebooks/prospect_theory
  - caption: What it adds up to
    chapters:
      - file: book/scorecard
      - file: book/card
        title: The report card
      - file: book/your-turn
      - file: book/limits
  - caption: Do it yourself
    chapters:
      - file: book/running
      - file: book/your-model
      - file: book/your-data
      - file: book/simulation
      - file: book/new-experiment
  - caption: Reference
    chapters:
      - file: book/library
      - file: book/reference
      - file: book/imitation
      - file: book/demonstrations
      - file: book/archives
      - file: book/game-details
      - file: book/fitting
      - file: book/developing
