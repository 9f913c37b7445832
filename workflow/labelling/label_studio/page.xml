<View className="cutline">
  <Style>
{style}  </Style>
  <View className="texts">
    <View className="context">
      <View className="text question">
        <Header value="Question" size="5"/><Text name="question" value="$question"/>
      </View>
      <View className="text">
        <Header value="Reference" size="5"/><Text name="reference" value="$reference"/>
      </View>
    </View>
    <View className="text response">
      <Header value="Response" size="5"/><Text name="response" value="$response"/>
    </View>
  </View>
  <View className="verdict">
    <Header value="{question}" size="4"/>
    <Choices name="verdict" toName="response" choice="single-radio" required="true"
      showInline="true">
      <Choice value="match" hotkey="1"/>
      <Choice value="mismatch" hotkey="2"/>
      <Choice value="unsure" hotkey="3"/>
    </Choices>
    <TextArea name="comment" toName="response" rows="1" maxSubmissions="1" editable="true"
      placeholder="A comment, if you like"/>
  </View>
  <View className="guidelines">
    <Header value="{keys}" size="5"/>
    <Header value="{guidelines}" size="5"/>
  </View>
</View>
