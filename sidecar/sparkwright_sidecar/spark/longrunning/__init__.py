"""What clusters, Connect servers and history servers share: pods that stay up, and children that are kept as declared.

All start from the user's pod template (`template_repair`, `pods`), and run Spark through one shell script (`launch`).
Each kind only declares its children; `children` compares them with what is live.
"""
