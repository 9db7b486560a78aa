"""What the training of every stage shares."""

from arcwise.learning.epochs import LinearTrainer, Trainer, run_epochs, single_trainer, train_parser
from arcwise.learning.job import Job, has_single_root
from arcwise.learning.lessons import Epoch, Lessons
