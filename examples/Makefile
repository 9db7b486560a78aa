# From a treebank to parsers, stacks, a vote and a report. Every target appears whole or not at all, so -j is safe.
#
#   make -j2 -f examples/Makefile TRAIN=train.conllu TEST=test.conllu [DEV=dev.conllu] [PRESET=classic] [OUT=folder]
#
# The goal `stacks` stops before the vote and the report, and `prose` parses and draws the running text in STORY.
# Use one OUT for each treebank and preset.

ARCWISE = arcwise
OUT = build/example
PRESET = default
FOLDS = 10
STORY = $(dir $(lastword $(MAKEFILE_LIST)))story.txt
TRAINING = $(if $(DEV),--dev "$(DEV)") $(if $(THREADS),--threads $(THREADS))

STACKS = mst malt mst-guided-by-malt malt-guided-by-mst
VOTERS = mst malt-accurate malt mst-fast malt-swap
parses = $(1:%=$(OUT)/%.conllu)

$(if $(and $(TRAIN),$(TEST)),,$(error give a treebank: TRAIN=FILE TEST=FILE))

.PHONY: all stacks prose
.SECONDARY:

all: $(call parses,$(STACKS) $(VOTERS) vote) $(OUT)/report.html
	$(ARCWISE) evaluate "$(TEST)" $(filter %.conllu,$^)

stacks: $(call parses,$(STACKS))
	$(ARCWISE) evaluate "$(TEST)" $^

prose: $(OUT)/pipeline.model
	$(ARCWISE) parse "$(STORY)" -m $< -o $(OUT)/story.conllu
	$(ARCWISE) show $(OUT)/story.conllu -s 1

$(OUT)/report.html: $(call parses,$(STACKS) vote)
	$(ARCWISE) evaluate "$(TEST)" $^ --report $@ > /dev/null

$(OUT)/vote.conllu: $(call parses,$(VOTERS))
	$(ARCWISE) vote $^ -o $@

$(OUT)/%.conllu: $(OUT)/%.model $(TEST)
	$(ARCWISE) parse "$(TEST)" -m $< -o $@

$(OUT)/mst.model:           HOW = mst train -c $(PRESET)
$(OUT)/malt.model:          HOW = malt train -c $(PRESET)
$(OUT)/mst-fast.model:      HOW = mst train -c fast
$(OUT)/malt-accurate.model: HOW = malt train -c accurate
$(OUT)/malt-swap.model:     HOW = malt train --set system=arc-hybrid-swap
$(OUT)/pipeline.model:      HOW = train

$(VOTERS:%=$(OUT)/%.model) $(OUT)/pipeline.model: $(TRAIN) $(DEV)
	@mkdir -p $(OUT)
	$(ARCWISE) $(HOW) "$(TRAIN)" $(TRAINING) -m $@

$(OUT)/mst-guided-by-malt.model: $(OUT)/malt.model
	$(ARCWISE) stack train "$(TRAIN)" $(TRAINING) --base mst:$(PRESET) --guide $< --folds $(FOLDS) -m $@

$(OUT)/malt-guided-by-mst.model: $(OUT)/mst.model
	$(ARCWISE) stack train "$(TRAIN)" $(TRAINING) --base malt:$(PRESET) --guide $< --folds $(FOLDS) -m $@
