"""A record as the metrics take it.

This is not in ``records``, whose imports are part of every record's key: an edit to a metric would
then refit every fold.
"""

from sence_bench.metrics.outputs import Outputs, with_nan_for_unknown
from sence_bench.results.records import Record


def outputs_of(record: Record, ties: str = "strict") -> Outputs:
    Y_train = None
    if record.Y_train is not None:
        Y_train = with_nan_for_unknown(record.Y_train, record.train_known)
    return Outputs(
        record.truth,
        record.scores,
        record.predictions,
        record.known,
        ties,
        record.probabilities,
        Y_train,
    )
