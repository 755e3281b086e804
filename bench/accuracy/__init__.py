"""The default scorer beside a strong baseline, and CFS beside Weka's."""
