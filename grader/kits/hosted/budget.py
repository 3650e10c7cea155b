"""What a bundle allows itself, below what the platforms allow."""

MEMORY = 256  # MiB a worker. Follow-through runs two, and Gradescope gives 768 in all
SECONDS = 500  # of real time, shared equally among the exercises; Gradescope gives 600
PRAIRIELEARN_TIMEOUT = 600
