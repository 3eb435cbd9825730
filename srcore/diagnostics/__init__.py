"""The numbers behind each panel: residuals, responses, baselines, intervals and poles."""
