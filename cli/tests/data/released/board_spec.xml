<board><global_mem name="DDR"/><global_mem name="QDR"/></board>
