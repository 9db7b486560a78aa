# Whether a rule for multiword tokens holds for a token that it fits.
- m.rule
- m.rule m.form|m.shape|m.stem_end|m.before|m.before_end|m.after|m.after_end|m.after_shape
- m.rule m.known m.multiword
- m.rule m.multiword m.stem_known
- m.known m.multiword
- m.multiword m.known m.stem_known
- m.rule m.form m.shape|m.before|m.before_end|m.after|m.after_end|m.after_shape
- m.rule m.known m.host_known
- m.multiword m.known m.host_known
